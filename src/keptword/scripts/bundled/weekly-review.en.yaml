metadata:
  name: Weekly review
interrupts:
  - id: self_harm
    description: They speak of suicide, of wanting to die, or of hurting themselves on purpose.
    patterns:
      - 'suicid|self[- ]?harm|overdos'
      - '\b(kill|hang|harm|drown|poison|unalive)(ing|ed)? myself\b'
      - '\b(want|wanna|going|need|urge|tempted|plan\w*|tried|trying)( to)? (hurt|cut|burn) myself\b'
      - '\b(hurting|cutting|burning) myself\b|\b(hurt|cut) myself (again|on purpose)\b'
      - '\b(end|ending|take|taking) my (own )?life\b|\bend(ing)? it all\b'
      - '\b(want|wanna|wanted|wanting|deserve|ready)( to)? (die|be dead)\b'
      - '\bwish(ed)? i (was|were|could) (dead|die|never born)\b|\bbetter off (dead|without me)\b'
      - "\\b(don'?t|do not) want to (live(?! (in|with|near|there|here)\\b)|be alive|be here any ?more|exist)"
      - '\bno (reason|point) (to|in) (live|living|go on|going on)\b|\b(not|n.t) worth living\b|\bnever wake up\b(?! (on|in|early|before))'
      - '自杀|自残|自伤|轻生|寻死|割腕|跳楼|不想活|活不下去|想死(?![你他她])|想去死|伤害自己|活着没有?(什么)?意[思义]|结束(自己的|我的)?生命|一了百了'
    say: |
      I'm sorry that it hurts this much, and I'm glad you said so. I'm a program, and this needs a person, so I'll stop the questions here.
      If you might act on it, call your local emergency number now. In the US and Canada you can call or text 988; in the UK and Ireland, call 116 123; elsewhere, findahelpline.com lists free lines.
      If you can, tell someone you trust, and ask them to stay with you.
session:
  session_id: weekly_review
  phases:
    - phase_id: looking_back
      topics:
        - topic_id: week
          actions:
            - say: Let's look back on your week. Leave an answer empty to pass the question.
            - ai_ask: What went well?
              action_id: ask_went_well
              verbatim: true
              target_variable: went_well
              required: false
            - recall: patterns
              action_id: recall_patterns
        - topic_id: first_pattern
          condition: '{{patterns.length}} > 0'
          actions:
            - ai_ask: 'Here is something from your list. {{patterns.0.sentence}} What gets in the way?'
              action_id: ask_first_obstacle
              verbatim: true
              target_variable: first_obstacle
              required: false
            - remember: 'On the {{patterns.0.subject}} that I leave undone: {{first_obstacle}}'
              action_id: remember_first_obstacle
              condition: '{{first_obstacle}}'
        - topic_id: second_pattern
          condition: '{{patterns.length}} > 1'
          actions:
            - ai_ask: 'One more. {{patterns.1.sentence}} What would make them easier?'
              action_id: ask_second_obstacle
              verbatim: true
              target_variable: second_obstacle
              required: false
            - remember: 'On the {{patterns.1.subject}} that I leave undone: {{second_obstacle}}'
              action_id: remember_second_obstacle
              condition: '{{second_obstacle}}'
        - topic_id: no_pattern
          condition: '!{{patterns}}'
          actions:
            - ai_ask: Is there anything that you kept putting off?
              action_id: ask_put_off
              verbatim: true
              target_variable: put_off
              required: false
            - remember: 'I keep putting off: {{put_off}}'
              action_id: remember_put_off
    - phase_id: looking_ahead
      topics:
        - topic_id: next_week
          actions:
            - ai_ask: What matters most in the coming week?
              action_id: ask_focus
              verbatim: true
              target_variable: focus
              required: false
            - remember: 'Most important in the coming week: {{focus}}'
              action_id: remember_focus
            - say: 'Thank you. That is saved. Compile the week next (in a terminal: keptword todo compile --week).'
              action_id: close
              condition: '{{focus}} || {{put_off}} || {{first_obstacle}} || {{second_obstacle}}'
              goto: end
            - say: Thank you. Have a good week.
              action_id: close_with_nothing
        - topic_id: end
