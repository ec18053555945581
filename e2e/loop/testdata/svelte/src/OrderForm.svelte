<script>
  import { saveOrder } from './api.js';

  let { order } = $props();
  let count = $state(1);
  let entered = $state('');
  let problem = $state('');
  const save = () => saveOrder({ count }).catch((error) => (problem = error.message));
</script>

<section>
  <p class="total">{order.customer.city}</p>
  <input bind:value={entered} type="password" aria-label="Code" />
  <button type="button" title={count} onclick={() => count++}>More</button>
  <button type="button" onclick={save}>Save</button>
  {#if problem}<p role="alert">{problem}</p>{/if}
</section>

<style>
  section {
    margin: 0;
  }

  .total {
    color: red;
  }
</style>
