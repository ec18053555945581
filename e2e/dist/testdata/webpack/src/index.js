const order = {};

document.querySelector('button').addEventListener('click', () => {
  document.title = order.customer.city;
});
