name: Give the warehouse the orders in one state
sites: [shop.yaml, warehouse.yaml]
inputs:
  state: {}
stages:
  collect:
    retries: 3
    steps:
      - open: shop/list
      - table: All orders
        next: Next
        as: orders
  enter:
    retries: 3
    steps:
      - for_each: "{{ orders | where('State', '==', state) }}"
        item: order
        steps:
          # Each try looks first, so an error page can count as a refusal even if the server did save.
          - open: warehouse/shipments
          - table: 已登记
            as: entered
          - branch:
              - if: "{{ entered | where('订单号', '==', order.Number) | length == 0 }}"
                steps:
                  - {fill: 订单号, value: "{{ order.Number }}"}
                  - {fill: 收件人, value: "{{ order.Customer }}"}
                  - {fill: 书名, value: "{{ order.Book }}"}
                  # By its id, since only a person may approve a new name for an irreversible step.
                  - click: {css: "#save"}
                    irreversible: true
                    expect: 保存成功
                    refused: {any: [服务器错误, {url: /login}]}
            otherwise:
              - expect: "{{ order.Number }}"
