export async function saveOrder(order) {
  const response = await fetch('/api/orders', { method: 'POST', body: JSON.stringify(order) });
  if (!response.ok) throw new Error('Could not save');
}
