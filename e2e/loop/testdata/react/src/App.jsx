import { OrderForm } from './OrderForm.jsx';

const order = { id: 7, customer: { city: 'Lima' }, apiKey: 'sk-live-123456789' };

export function App() {
  return (
    <main>
      <h1>Orders</h1>
      <OrderForm order={order} />
    </main>
  );
}
