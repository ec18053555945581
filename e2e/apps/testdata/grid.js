import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';

ModuleRegistry.registerModules([AllCommunityModule]);
const host = document.getElementById('grid');
const extras = Array.from({ length: Number(host.dataset.extras) }, (_, at) => `c${at}`);
const money = new Intl.NumberFormat('de', { minimumFractionDigits: 2 });
window.grid = createGrid(host, {
  columnDefs: [
    { field: 'order', pinned: 'left' },
    { field: 'total', valueFormatter: ({ value }) => `${money.format(value)} €` },
    ...extras.map((field) => ({ field })),
  ],
  rowData: Array.from({ length: Number(host.dataset.rows) }, (_, row) => ({
    order: `A-${row}`,
    total: row * 2 + 0.5,
    ...Object.fromEntries(extras.map((field) => [field, `${field}/${row}`])),
  })),
  onFirstDataRendered() {
    window.ready = true;
  },
});
