name: Assign a picking task
sites: [warehouse.yaml]
inputs:
  task: {}
  picker: {}
interruptions:
  - if: 加载失败
    steps: [click: 重试]
stages:
  assign:
    retries: 3
    steps:
      # Each try looks first, so an error can count as a refusal even if the server did save.
      - open: warehouse/tasks
      - fill: 任务号
        value: "{{ task }}"
      - branch:
          - if: {target: {name: 已分配, within: "{{ task }}"}}
            goto: end
          - if: {target: {name: 待分配, within: "{{ task }}"}}
            steps:
              - click: {name: 分配, within: "{{ task }}"}
                expect: 分配任务 {{ task }}
      - select: 拣货员
        value: "{{ picker }}"
      # By its id, since only a person may approve a new name for an irreversible step.
      - click: {css: "#confirm"}
        irreversible: true
        expect: 分配成功
        refused: {any: [服务器错误, {url: /login}]}
        verify:
          - open: warehouse/tasks
          - fill: 任务号
            value: "{{ task }}"
            expect: {target: {name: "{{ picker }}", within: "{{ task }}"}}
