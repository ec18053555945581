import Autocomplete from '@mui/material/Autocomplete';
import Button from '@mui/material/Button';
import Dialog from '@mui/material/Dialog';
import DialogTitle from '@mui/material/DialogTitle';
import MenuItem from '@mui/material/MenuItem';
import TextField from '@mui/material/TextField';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { DatePicker } from '@mui/x-date-pickers/DatePicker';
import { LocalizationProvider } from '@mui/x-date-pickers/LocalizationProvider';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function App() {
  const [order, setOrder] = useState({ name: '', fruit: null, size: '', due: null });
  const [rows, setRows] = useState(['Alpha', 'Bravo', 'Charlie']);
  const [doomed, setDoomed] = useState(null);
  const set = (change) => setOrder((before) => ({ ...before, ...change }));
  const save = () => {
    window.saved = [order.name, order.fruit, order.size, order.due?.format('YYYY-MM-DD')].join();
  };
  const remove = () => {
    setRows(rows.filter((row) => row !== doomed));
    setDoomed(null);
  };
  useEffect(() => {
    window.ready = true;
  }, []);
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Button onClick={save}>Save</Button>
      <TextField label="Name" value={order.name} onChange={({ target }) => set({ name: target.value })} />
      <Autocomplete
        options={['Apple', 'Banana', 'Cherry']}
        onChange={(_, fruit) => set({ fruit })}
        renderInput={(props) => <TextField {...props} label="Fruit" />}
      />
      <TextField
        select
        label="Size"
        value={order.size}
        onChange={({ target }) => set({ size: target.value })}
        sx={{ width: 120 }}
      >
        <MenuItem value="s">Small</MenuItem>
        <MenuItem value="l">Large</MenuItem>
      </TextField>
      <DatePicker label="Due" value={order.due} onChange={(due) => set({ due })} />
      <Button disabled>Pay</Button>
      <ul>
        {rows.map((row, at) => (
          // With this key React gives a row's elements to the next, as apps often have it.
          <li key={at}>
            {row} <Button onClick={() => setDoomed(row)}>Delete</Button>
          </li>
        ))}
      </ul>
      <Dialog open={doomed !== null}>
        <DialogTitle>Sure?</DialogTitle>
        <Button onClick={remove}>Delete</Button>
      </Dialog>
    </LocalizationProvider>
  );
}

createRoot(document.getElementById('app')).render(<App />);
