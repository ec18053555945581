import Button from '@mui/material/Button';
import Dialog from '@mui/material/Dialog';
import Snackbar from '@mui/material/Snackbar';
import { styled } from '@mui/material/styles';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Terms } from './Terms.jsx';

const Price = styled('p')({
  letterSpacing: 3,
});

function Checkout() {
  const [step, setStep] = useState('');
  return (
    <>
      <Price>12 euros</Price>
      <Button variant="contained" onClick={() => setStep('asking')}>
        Pay
      </Button>
      <Dialog open={step === 'asking'} aria-label="Confirm">
        <p>Pay now?</p>
        <Button onClick={() => setStep('paid')}>Yes</Button>
      </Dialog>
      <Snackbar open={step === 'paid'} message="Paid" />
      <Terms />
    </>
  );
}

createRoot(document.getElementById('app')).render(<Checkout />);
