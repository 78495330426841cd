# With the journal's fixtures, this stands for what users have stored. Never edit it.
name: Pay in turn
stages:
  pay:
    steps:
      - set: {title: 三月}
      - for_each: [Ada, Bo, Cy]
        as: paid
        steps:
          - {call: "bank.py:pay", with: {to: "{{ item }}"}, irreversible: true, once: "{{ item }}", as: receipt}
