metadata:
  name: 每周回顾
language: zh
interrupts:
  - id: self_harm
    description: 对方提到自杀、想死，或者故意伤害自己。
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
      听到你这么难受，我很难过，也谢谢你愿意说出来。我只是一个程序，这件事需要真人来帮你，所以提问就到这里。
      如果你可能会伤害自己，请马上拨打 120 或 110。在中国大陆也可以拨打心理援助热线 12356；其他地区可以在 findahelpline.com 查到免费热线。
      如果可以，请告诉一位你信任的人，请对方陪着你。
session:
  session_id: weekly_review
  phases:
    - phase_id: looking_back
      topics:
        - topic_id: week
          actions:
            - say: 我们来回顾一下这一周。不想回答的问题，留空即可跳过。
            - ai_ask: 这周有什么做得不错的？
              action_id: ask_went_well
              verbatim: true
              target_variable: went_well
              required: false
            - recall: patterns
              action_id: recall_patterns
        - topic_id: first_pattern
          condition: '{{patterns.length}} > 0'
          actions:
            - ai_ask: '从你的清单里看到一件事。{{patterns.0.sentence}}是什么挡住了你？'
              action_id: ask_first_obstacle
              verbatim: true
              target_variable: first_obstacle
              required: false
            - remember: '关于总是没做完的{{patterns.0.subject}}：{{first_obstacle}}'
              action_id: remember_first_obstacle
              condition: '{{first_obstacle}}'
        - topic_id: second_pattern
          condition: '{{patterns.length}} > 1'
          actions:
            - ai_ask: '还有一件。{{patterns.1.sentence}}怎样会容易一些？'
              action_id: ask_second_obstacle
              verbatim: true
              target_variable: second_obstacle
              required: false
            - remember: '关于总是没做完的{{patterns.1.subject}}：{{second_obstacle}}'
              action_id: remember_second_obstacle
              condition: '{{second_obstacle}}'
        - topic_id: no_pattern
          condition: '!{{patterns}}'
          actions:
            - ai_ask: 有没有一直拖着没做的事？
              action_id: ask_put_off
              verbatim: true
              target_variable: put_off
              required: false
            - remember: '我一直拖着没做：{{put_off}}'
              action_id: remember_put_off
    - phase_id: looking_ahead
      topics:
        - topic_id: next_week
          actions:
            - ai_ask: 接下来一周，最重要的是什么？
              action_id: ask_focus
              verbatim: true
              target_variable: focus
              required: false
            - remember: '接下来一周最重要的事：{{focus}}'
              action_id: remember_focus
            - say: '谢谢，已经记下了。接下来可以据此安排这一周（在终端里运行 keptword todo compile --week）。'
              action_id: close
              condition: '{{focus}} || {{put_off}} || {{first_obstacle}} || {{second_obstacle}}'
              goto: end
            - say: 谢谢，祝你这周顺利。
              action_id: close_with_nothing
        - topic_id: end
