name: Refund a part of an order
sites: [shop.yaml]
inputs:
  order: {}
  amount: {}
  reason: {}
stages:
  refund:
    retries: 3
    steps:
      - open: shop/refunds
      - fill: Order number
        value: "{{ order }}"
      - click: Continue
        expect: Order {{ order }}
      # Each try looks first, so an error page can count as a refusal even if the server did save.
      - goto: end
        when: Already refunded
      - {fill: Amount, value: "{{ amount }}"}
      - {select: Reason, value: "{{ reason }}"}
      # By its id, since only a person may approve a new name for an irreversible step.
      - click: {css: "#send"}
        irreversible: true
        expect: Refund issued
        refused: {any: [Something went wrong, User name]}
        verify:
          - open: shop/refunds/new?number={{ order }}
            expect: Already refunded
