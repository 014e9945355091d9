metadata:
  name: Check-in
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
  session_id: check_in
  phases:
    - phase_id: check_in
      topics:
        - topic_id: today
          actions:
            - say: Three short questions. What you tell me becomes a few small to-dos.
            - ai_ask: What has been weighing on you most, these last few days?
              action_id: ask_concern
              verbatim: true
              target_variable: concern
              required: false
            - say: Good to know. There's nothing to add to your list, then.
              action_id: all_is_well
              condition: >-
                !{{concern}} || {{concern}} == 'nothing' || {{concern}} == 'nothing.'
                || {{concern}} == 'nothing much' || {{concern}} == 'nothing really' || {{concern}} == 'no'
              goto: end
            - ai_ask: What do you think is behind it, or makes it worse?
              action_id: ask_cause
              verbatim: true
              target_variable: cause
              required: false
            - ai_ask: What is one small thing that might help? (Leave it empty if nothing comes to mind.)
              action_id: ask_idea
              verbatim: true
              target_variable: idea
              required: false
        - topic_id: notes
          actions:
            - remember: '{{concern}} (Because: {{cause}})'
              action_id: remember_concern_and_cause
              condition: '{{cause}}'
            - remember: '{{concern}}'
              action_id: remember_concern
              condition: '!{{cause}}'
            - remember: 'What might help: {{idea}}'
              action_id: remember_idea
            - say: 'Thank you. That is saved. Compile your to-dos next (in a terminal: keptword todo compile).'
              action_id: close
        - topic_id: end
