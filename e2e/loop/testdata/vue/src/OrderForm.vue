<template>
  <section>
    <p class="total">{{ order.customer.city }}</p>
    <input v-model="entered" type="password" aria-label="Code">
    <button type="button" @click="count++">More</button>
    <button type="button" @click="save">Save</button>
    <p v-if="problem" role="alert">{{ problem }}</p>
  </section>
</template>

<script setup>
import { ref } from 'vue';
import { saveOrder } from './api.js';

defineProps(['order']);
const count = ref(1);
const entered = ref('');
const problem = ref('');
const save = () => saveOrder({ count: count.value }).catch((error) => (problem.value = error.message));
</script>

<style scoped>
section {
  margin: 0;
}

.total {
  color: red;
}
</style>
