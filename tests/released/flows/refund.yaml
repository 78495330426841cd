version: 1
name: Refund
inputs:
  to: {}
steps:
  - open: http://shop.test/start
  - open: "http://shop.test/pay?to={{ to }}"
  - {click: Pay, irreversible: true, expect: Paid}
