# Uses a step of our own. Try it with: keptword run feedback.yaml --app rating.py:actions --model none
- rating: How was the class, from 1 to 5?
  variable: stars
- say: Thank you for the {{stars}} stars.
