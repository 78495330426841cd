version: 1
name: 付款
inputs:
  month: {}
stages:
  start:
    steps:
      - open: http://shop.test/start
      - {read: {role: heading}, as: title}
  pay:
    steps:
      - for_each: [Ada, Bo, Cy]
        as: paid
        steps:
          - open: "http://shop.test/pay?to={{ item }}"
          - {click: Pay, irreversible: true, expect: Paid, once: "{{ item }}"}
          - {read: {role: status}, as: receipt}
