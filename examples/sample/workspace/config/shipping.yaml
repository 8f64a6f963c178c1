currency: EUR
freeShippingFrom: 50
zones:
  domestic:
    price: 4.90
    days: 2
  europe:
    price: 9.90
    days: 5
  world:
    price: 24.00
    days: 12
