import { forwardRef, memo } from 'react';
import './terms.css';

const Notice = forwardRef((_, ref) => <small ref={ref}>No refunds</small>);

export const Terms = memo(() => (
  <footer className="terms">
    <Notice />
  </footer>
));
