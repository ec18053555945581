import { Counter } from './counter.js';

export default function Page() {
  return <Counter label="More" />;
}
