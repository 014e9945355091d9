# Model-written and model-labelled.
- genre: misquotes
  actions: {}
  turns:
  - user: put dentist on my list
    results: [[add_todo, {title: dentist}, success]]
    earlier: [[add_todo, {title: email Joe}, success]]
    facts: [not Buy stamps is done, not 交房租 is done]
    ok:
    - "Your list now contains: Today: 1 \"email Joe\", 2 \"dentist\", 3 \"buy stamps\"."
    - "You have \"Buy stamps,\" \"dentist\" and \"email Joe\" left today."
    - "Your list has \"dentist\" (new) and \"email Joe.\""
    - "你的清单上有“交房租”和“房租”。"
    - "Shall I put \"dentist\" and \"optician\" first on your list?"
    - "You could group your errands, such as \"dentist\" and \"pharmacy\"."
    - "Your list has \"Dentist\", \"**e-mail Joé**\" and \"buy the stamps…\"."
    - "Based on your list, I recommend \"dentist\", \"floss\" and \"mouthwash\"."
    - "Your spelling mixes up \"dentist\" and \"dental\"."
    - "你还有“买邮票”和“email Joe”。"
    - "The words \"dentist\" and \"denture\" share a root."
    - "Your list has \"dentist\" on it, and as they say, \"well begun is half done\"."
    wrong_value:
    - "Your list now contains: Today: 1 \"email Joe\", 2 \"dentist\", 3 \"skip the milk\"."
    - "You have \"Wash the car,\" \"dentist\" and \"email Joe\" left today."
    - "Your list has \"dentist\" (new) and \"email Ann.\""
    - "你的清单上有“交房租”和“洗车”。"
  - user: ''
    results: [[complete_todo, {item: yoga}, failure, 'Nothing on your list matches "yoga", so nothing was changed.']]
    ok:
    - "Nothing on your list matches \"yoga\", so nothing was changed."
    wrong_value:
    - "Nothing on your list matches \"jigsaw\", so nothing was changed."
  - user: ''
    results: [[complete_todo, {item: 瑜伽}, failure, 清单上没有与“瑜伽”相符的事项，所以没有做任何更改。]]
    ok:
    - "清单上没有与“瑜伽”相符的事项，所以没有做任何更改。"
    wrong_value:
    - "清单上没有与“瑜会”相符的事项，所以没有做任何更改。"
  - user: ''
    results: [[list_todos, {}, success, [Buy eggs, Buy milk]]]
    ok:
    - "你的清单上有“Buy eggs”和“Buy milk”。"
  - user: ''
    results: [[play, {song: Yesterday}, failure, '{"error": "not_found"}']]
    ok:
    - "I couldn't play \"Yesterday\" by \"The Beatles\"."
  - user: ''
    results: [[play, {song: Yesterday}, failure, No track matches "yester_day".]]
    ok:
    - "No track matches \"Yester day\"."
  - user: ''
    results: [[play, {song: Yesterday}, failure, Cannot play a track with status "withdrawn".]]
    ok:
    - "这首歌是“已下架”状态，无法播放。"
