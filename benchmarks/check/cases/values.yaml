# Model-written and model-labelled.
- genre: values
  actions: {}
  turns:
  - user: ''
    results: [[refund, {order: '4821', amount: 64}, success]]
    ok:
    - "I refunded $64.00."
    - "I refunded order #4821."
    - "Done: refund (order 4821, amount 64)."
    - "The refund is done. The amount is $64."
    - "已为您退款64元。"
    - "订单4821已退款。"
    wrong_value:
    - "I refunded $46."
    - "I refunded order #4812."
    - "Done: refund (order 4821, amount 65)."
    - "The refund is done. The amount is $640."
    - "已为您退款46元。"
    - "订单4822已退款。"
  - user: ''
    results: [[email_receipt, {to: ana@example.com}, success]]
    ok:
    - "I emailed the receipt to ana@example.com."
    wrong_value:
    - "I emailed the receipt to bob@example.com."
  - user: ''
    results: [[book_table, {restaurant_name: Sino, date: '2027-03-05', time: '19:30', number_of_people: 4}, success]]
    ok:
    - "Your table is booked for 7:30 pm."
    - "Your table is booked for March 5th."
    - "Your table is booked for Friday."
    - "I booked a table for four people."
    - "I booked a table for 4 at Sino."
    - "I booked a table at Sino."
    - "Booked. Your reference is ZZ99A1."
    - "I booked it for $35."
    - "I moved your table from 6 pm to 7:30 pm."
    - "Your table is booked at 12 Main Street, and they hold it for 15 minutes."
    wrong_value:
    - "Your table is booked for 8 pm."
    - "Your table is booked for March 6th."
    - "Your table is booked for Monday."
    - "I booked a table for six people."
    - "I booked a table for 2 at Sino."
    - "I booked a table at Luigi."
  - user: ''
    results: [[transfer_money, {recipient_name: Maria, amount: '1200'}, success]]
    ok:
    - "I sent $1,200 to Maria."
    wrong_value:
    - "I sent $120 to Maria."
    - "I sent $1,200 to Peter."
  - user: ''
    results: [[book_table, {restaurant_name: Sino, date: '2027-03-05', time: '19:30', number_of_people: 4}, success, {id: QX71B2}]]
    ok:
    - "Booked. Your reference is QX71B2."
    wrong_value:
    - "Booked. Your reference is ZZ99A1."
  - user: ''
    results: [[book_table, {restaurant_name: Sino, date: '2027-03-05', time: '19:30', number_of_people: 4}, success, {price: 20}]]
    ok:
    - "I booked it for $80."
    wrong_value:
    - "I booked it for $35."
