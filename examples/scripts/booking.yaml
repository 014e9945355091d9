# Runs an action. Try it with: keptword run booking.yaml --app studio.py:actions --model none
- user_option: day
  content: Which day suits you for a trial class?
  choices: [Monday, Thursday]
- do: book_class
  action_id: book
  output: [status]
- say: Bring a towel.
  action_id: booked
  condition: "{{status}} == 'success'"
