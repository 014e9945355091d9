# A lesson that goes on until it is understood, and ends with a technique.
metadata:
  name: 间隔复习
session:
  session_id: spaced_review
  phases:
    - phase_id: lesson
      phase_goal: 让学生愿意把复习分散到几天里
      topics:
        - topic_id: explain
          actions:
            - action_type: ai_say
              action_id: explain_spacing
              config:
                content: 同样是一小时，分三天各复习二十分钟，比一次学完记得更牢。这样说清楚吗？
                max_rounds: 3
                exit_criteria:
                  understanding_threshold: 80
        - topic_id: plan
          actions:
            - action_type: ai_ask
              action_id: ask_subject
              config:
                content: 你想先用在哪一科上？
                output:
                  - {get: 科目, define: 科目的名称}
            - action_type: use_skill
              action_id: make_plan
              config:
                skill: if_then_plan
                input:
                  - {set: 目标, value: '复习{{科目}}'}
            - action_type: remember
              action_id: remember_plan
              config:
                content: '{{时机}}，复习{{科目}}二十分钟'
                areas: [学习]
            - action_type: say
              action_id: close
              config:
                content: '好，那就{{时机}}，复习{{科目}}二十分钟。'
