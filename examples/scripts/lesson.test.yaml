script: lesson.yaml
tests:
  - name: A question gets another explanation
    answers: [为什么？, 明白了, 英语吧, 晚饭后]
    model:
      ai_say_reply:
        - {understanding_level: 40, has_questions: true, message: 快忘的时候再想起来，记忆会加深。}
        - {understanding_level: 90, message: 对。}
      ai_ask_reply:
        - {values: {科目: 英语}, done: true}
    expect:
      says: [记忆会加深, 好，那就晚饭后，复习英语二十分钟。]
      results:
        - {step: explain_spacing, exit_rule: understood}
        - {step: remember_plan, status: success}
      finished: true
