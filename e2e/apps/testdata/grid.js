import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';

ModuleRegistry.registerModules([AllCommunityModule]);
const host = document.getElementById('grid');
const extras = Array.from({ length: Number(host.dataset.extras) }, (_, at) => `c${at}`);
const money = new Intl.NumberFormat('de', { minimumFractionDigits: 2 });
const rowData = Array.from({ length: Number(host.dataset.rows) }, (_, row) => ({
  order: `A-${row}`,
  total: row * 2 + 0.5,
  ...Object.fromEntries(extras.map((field) => [field, `${field}/${row}`])),
}));
const later = (work) => setTimeout(work, Number(host.dataset.late));
const fromAServer = {
  rowModelType: 'infinite',
  datasource: {
    getRows: (asked) => later(() => asked.successCallback(rowData.slice(asked.startRow, asked.endRow), rowData.length)),
  },
  defaultColDef: {
    cellRenderer({ value = '' }) {
      const cell = document.createElement('span');
      later(() => cell.append(value));
      return cell;
    },
  },
};
window.grid = createGrid(host, {
  columnDefs: [
    { field: 'order', pinned: 'left' },
    { field: 'total', valueFormatter: ({ value }) => value && `${money.format(value)} €` },
    ...extras.map((field) => ({ field })),
  ],
  ...(host.dataset.late ? fromAServer : { rowData }),
  onFirstDataRendered() {
    window.ready = true;
  },
});
