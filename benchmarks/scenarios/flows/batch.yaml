name: Enter a goods receipt
sites: [warehouse.yaml]
stages:
  enter:
    retries: 3
    steps:
      # Each try looks first, so an error page can count as a refusal even if the server did save.
      - open: warehouse/receipts
      - goto: end
        when: {text: "{{ 单号 }}"}
      - {fill: 单号, value: "{{ 单号 }}"}
      - {fill: 书名, value: "{{ 书名 }}"}
      - {fill: 数量, value: "{{ 数量 }}"}
      - {select: 仓库, value: "{{ 仓库 }}"}
      - {fill: 到货日期, value: "{{ 到货日期 }}"}
      - check: "{{ 质检 }}"
      # By its id, since only a person may approve a new name for an irreversible step.
      - click: {css: "#save"}
        irreversible: true
        expect: 保存成功
        refused: {any: [服务器错误, {url: /login}]}
