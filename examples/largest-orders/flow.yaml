name: Mail the ten largest orders
sites: [sites/shop.yaml, sites/mail.yaml]
inputs:
  status: {default: Paid}
  to: {default: ada@example.test}
  folder: {default: reports}
stages:
  export:
    retries: 1
    time_limit: 2m
    steps:
      - open: shop
      - click: shop.orders
      - click: {name: "{{ status }}", within: By status}
      - run: shop.export
        as: export

  rank:
    steps:
      - load: "{{ export.file }}"
        columns: {number: Number, total: Total}
        min_rows: 1
        as: orders
      - set:
          top: "{{ orders | largest(10, 'Total') | amounts('Total') }}"
          subject: "Largest {{ status | lower }} orders, {{ now }}"
      - save: "{{ folder }}/largest-orders-{{ today }}.xlsx"
        data: "{{ top }}"
        as: sheet

  mail:
    retries: 1
    steps:
      - open: mail
      - click: Compose
      - fill: To
        value: "{{ to }}"
      - fill: Subject
        value: "{{ subject }}"
      - fill: Message Body
        value: "The {{ top | length }} largest of {{ orders | length }} come to {{ top | total('Total') }}."
      - upload: Attach a file
        file: "{{ sheet }}"
      - click: Send
        irreversible: true
        expect: Message sent successfully
        verify:
          - open: mail/?_task=mail&_mbox=Sent
            expect: "{{ subject }}"
