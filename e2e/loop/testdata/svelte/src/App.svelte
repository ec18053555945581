<script>
  import OrderForm from './OrderForm.svelte';

  let order = $state({ id: 7, customer: { city: 'Lima' }, apiKey: 'sk-live-123456789' });
  export const reset = () => (order = {});
</script>

<main>
  <h1>Orders</h1>
  <OrderForm {order} />
</main>
