spring:
  artemis:
    broker-url: ${SHOP_BROKER_URL}
    user: ${SHOP_USER}
    password: ${SHOP_PASSWORD}

shop:
  gateway: https://pay.example.com/v1/authorisations
  queues:
    payments: payments
    shipping: shipping
