name: Daily orders
description: Enters a supplier's new orders, opens a ticket for each mismatch, and mails a summary whatever failed.
sites: [sites/shop.yaml, sites/tracker.yaml, sites/mail.yaml]
inputs:
  workbook: {description: "The supplier's file, with a line for each product of an order."}
  project: {default: backoffice}
  to: {default: ada@example.test}

stages:
  read:
    steps:
      # The title and the total row are left out, and a merged cell counts for each of its lines.
      - load: "{{ workbook }}"
        columns: {订单号: number, 客户: customer, 交货日期: due, 金额: total}
        min_rows: 1
        as: lines
      - run: shop.export
        as: before
      - set:
          new: "{{ lines | where('number', 'not in', before.numbers) | group_by('number') }}"

  enter:
    steps:
      - for_each: "{{ new }}"
        item: order
        on_error: continue # A bad order does not stop the others.
        as: entered
        steps:
          - open: shop/shop/order/add/
          - fill: Number
            value: "{{ order.key }}"
          - select: Customer
            value: "{{ order.rows[0].customer }}"
          - fill: Total
            value: "{{ order.rows | total('total') }}"
          - fill: Due
            value: "{{ order.rows[0].due | date }}"
          - click: Save
            irreversible: true
            expect: was added successfully
            once: "{{ order.key }}" # No run sends this order again.
            verify: # After a crash, this tells whether it arrived.
              - open: shop/shop/order/?q={{ order.key | urlencode }}
                expect: {target: {role: link, name: "{{ order.key }}"}}

  reconcile:
    steps:
      - run: shop.export
        as: after
      - set:
          totals: "{{ lines | where('number', 'in', after.numbers) | totals_by('number', 'total') }}"
      - set:
          mismatches: "{{ totals | differences(after.orders, 'number', {'total': 'booked'}) | where('kind', '==', 'changed') }}"
      - save: reports/reconciled-{{ today }}.xlsx
        data: "{{ totals | join_on(after.orders, 'number') | amounts('booked') }}"
        as: sheet

  open_tickets:
    steps:
      - for_each: "{{ mismatches }}"
        item: it
        on_error: continue
        as: tickets
        steps:
          - set:
              title: "{{ it.key }} is booked at {{ it.other.booked }}, not {{ '%.2f' | format(it.row.total) }}"
          - open: tracker/projects/{{ project }}/issues/new
          - fill: Subject
            value: "{{ title }}"
          - click: Create
            irreversible: true
            expect: created
            once: "{{ it.key }} {{ it.other.booked }} {{ it.row.total }}" # The same mismatch gets no second ticket.
            verify:
              - open: tracker/projects/{{ project }}/issues?set_filter=1&subject=~{{ it.key | urlencode }}
                expect: {target: {role: link, name: "{{ title }}"}}

# These steps run however the stages ended. A loop's output has one pass for each item, in the same order.
finally:
  - set:
      subject: "Orders of {{ today }}: {{ entered | where('status', '==', 'ok') | length }} entered, {{ run.status }} ({{ run.id }})"
  - open: mail
  - click: Compose
  - fill: To
    value: "{{ to }}"
  - fill: Subject
    value: "{{ subject }}"
  - fill: Message Body
    value: |-
      New orders: {{ new | length if new is defined else 'not checked' }}
      {% for it in entered -%}
      {{ new[loop.index0].key }}: {{ it.status }}{% if it.error is defined %}, {{ it.error.message }}{% endif %}
      {% endfor -%}
      Mismatches: {{ mismatches | length if mismatches is defined else 'not checked' }}
      {% for it in tickets -%}
      {{ mismatches[loop.index0].key }}: ticket {{ 'opened earlier' if it.status == 'skipped' else it.status }}
      {% endfor -%}
      {{ run.error }}
  - upload: Attach a file
    file: "{{ sheet }}"
    when: "{{ sheet is defined }}"
    repeatable: true # The file goes to the server at once, but only into a draft.
  - click: Send
    irreversible: true
    expect: Message sent successfully
    once: "{{ subject }}" # With a key on every write, a failed run does not hold tomorrow's back.
    verify:
      - open: mail/?_task=mail&_mbox=Sent
        expect: "{{ subject }}"
