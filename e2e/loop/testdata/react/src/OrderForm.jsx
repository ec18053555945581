import { useState } from 'react';
import { saveOrder } from './api.js';

export function OrderForm({ order }) {
  const [count, setCount] = useState(1);
  const [entered, setEntered] = useState('');
  const [problem, setProblem] = useState('');
  const save = () => saveOrder({ count }).catch((error) => setProblem(error.message));
  return (
    <section>
      <p className="total">{order.customer.city}</p>
      <input type="password" aria-label="Code" value={entered} onChange={(event) => setEntered(event.target.value)} />
      <button type="button" onClick={() => setCount(count + 1)}>
        More
      </button>
      <button type="button" onClick={save}>
        Save
      </button>
      {problem && <p role="alert">{problem}</p>}
    </section>
  );
}
