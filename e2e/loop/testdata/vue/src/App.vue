<script setup>
import OrderForm from './OrderForm.vue';

const order = { id: 7, customer: { city: 'Lima' }, apiKey: 'sk-live-123456789' };
</script>

<template>
  <main>
    <h1>Orders</h1>
    <OrderForm :order="order" />
  </main>
</template>
