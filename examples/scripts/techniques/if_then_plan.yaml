name: 执行意图
technique_id: if_then_plan
input_parameters:
  - {name: 目标, description: 想做的事, required: true}
output_variables: [时机]
topic:
  actions:
    - ai_ask: 每天做完哪件事之后，最适合{{目标}}？
      action_id: ask_cue
      verbatim: true
      target_variable: 时机
