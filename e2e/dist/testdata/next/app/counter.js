'use client';

import { useState } from 'react';

export function Counter({ label }) {
  const [count, setCount] = useState(1);
  const order = {};
  return (
    <p>
      <button type="button" onClick={() => setCount(count + 1)}>
        {label}
      </button>
      {count > 1 && order.customer.city}
    </p>
  );
}
