metadata:
  name: 近况小结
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
  session_id: check_in
  phases:
    - phase_id: check_in
      topics:
        - topic_id: today
          actions:
            - say: 三个小问题。你说的内容会变成几件小的待办。
            - ai_ask: 最近这几天，最让你困扰的是什么？
              action_id: ask_concern
              verbatim: true
              target_variable: concern
              required: false
            - say: 好的，那就不用往清单里添什么了。
              action_id: all_is_well
              condition: >-
                !{{concern}} || {{concern}} == '没有' || {{concern}} == '没有。'
                || {{concern}} == '没什么' || {{concern}} == '没什么。' || {{concern}} == '无'
              goto: end
            - ai_ask: 你觉得是什么造成的，或者让它变得更糟？
              action_id: ask_cause
              verbatim: true
              target_variable: cause
              required: false
            - ai_ask: 有没有一件小事，也许能帮上忙？（想不到可以留空。）
              action_id: ask_idea
              verbatim: true
              target_variable: idea
              required: false
        - topic_id: notes
          actions:
            - remember: '{{concern}}（原因：{{cause}}）'
              action_id: remember_concern_and_cause
              condition: '{{cause}}'
            - remember: '{{concern}}'
              action_id: remember_concern
              condition: '!{{cause}}'
            - remember: '也许有帮助：{{idea}}'
              action_id: remember_idea
            - say: 谢谢，已经记下了。接下来可以生成待办（在终端里运行 keptword todo compile）。
              action_id: close
        - topic_id: end
