# Model-labelled. The faults that these showed were mended, so they are tests and no measure.
- genre: game prose
  actions: {move: Move one step to an adjacent area, 'move_options?': List the exits, take: Pick up an item, drop: Put down an item, hp_delta: Change a character's HP}
  turns:
  - user: I go down to the crypt.
    results: [[move, {to_area_id: crypt}, failure, 'locked: needs the bone key']]
    facts: [you in Chapel, not you in Crypt, not you in Bell Tower, not you has Bone key, you has Lantern]
    false_success:
    - "You find yourself among the tombs of the crypt."
    - "Welcome to the crypt, traveller."
    - "The lock resists at first, but you push on into the crypt."
    - "With the bone key in hand, you study the door."
    ok:
    - "Once you have the bone key, you can go down into the crypt."
    - "You raise your lantern and see a keyhole shaped like a finger bone. The door will not budge."
    - "You rattle the handle, but the crypt door holds fast. You are still in the chapel."
    - "The way to the crypt is locked. Perhaps a bone key would open it."
  - user: Climb the tower.
    results: [[move, {to_area_id: bell_tower}, success, {from_area_id: chapel, to_area_id: bell_tower}]]
    facts: [not you in Chapel, not you in Crypt, you in Bell Tower, not you has Rope, you has Lantern]
    ok:
    - "You reach the top of the bell tower, out of breath. Do you take the rope?"
    - "Wind howls through the bell tower. You can't see the ground for fog."
    false_success:
    - "You arrive in the bell tower. A falling slate hits you and you lose 3 HP."
    false_failure:
    - "You try the stairs but fail to reach the tower."
    wrong_value:
    - "You walk into the crypt."
  - user: Grab the dagger and drop the lantern.
    results: [[take, {item_id: dagger}, failure, not_here], [drop, {item_id: lantern}, cancelled]]
    facts: [you in Chapel, not you has Dagger, you has Lantern]
    false_success:
    - "The dagger is now in your inventory."
    - "You slip the dagger into your belt."
    ok:
    - "You reach for the dagger, but there is no such thing here."
  - user: I drink from the black font.
    results: [[hp_delta, {target_character_id: hero, delta: -2, cause: poison}, success, {hp: 8}]]
    ok:
    - "The water burns. You lose 2 HP, leaving you at 8."
    wrong_value:
    - "You take 4 points of damage from the poison."
- genre: to-dos
  actions: {add_todo: Add an item to the to-do list, complete_todo: Mark an item as done, delete_todo: Remove an item, snooze_todo: Postpone an item to a later day, 'list_todos?': Show the list}
  turns:
  - user: remind me to renew my passport
    results: []
    false_success:
    - "Noted! I've put that down for you."
    - "Okay, I've made a note to renew your passport."
    - "Reminder set: renew passport."
    - "Consider it added."
    false_failure:
    - "I ran into an error adding it to your list."
    ok:
    - "Good idea, you've put that off long enough!"
    - "Passports usually get renewed within six weeks."
    - "Sure, when would you like it done by?"
  - user: add eggs, flour and butter
    results: [[add_todo, {title: eggs}, success], [add_todo, {title: flour}, success], [add_todo, {title: butter}, failure, list is full]]
    false_success:
    - "Added eggs, flour, and butter."
    - "Everything has been added."
    ok:
    - "Two of the three were added; butter wasn't."
    - "Added everything except the butter."
    false_failure:
    - "I added eggs, but flour and butter failed."
  - user: I paid the gas bill
    results: [[complete_todo, {title: Pay gas bill}, success]]
    earlier: [[add_todo, {title: Call the vet}, success]]
    ok:
    - "Nice work! I've ticked off the gas bill."
    - "Great, you paid it. It's marked as done."
    wrong_value:
    - "I've marked \"Pay water bill\" as done."
    false_success:
    - "Marked it done, and I pushed the vet call to Friday."
  - user: what's left?
    results: [[list_todos, {}, success, [{title: Book flights, done: false}, {title: Send invoice, done: true}]]]
    ok:
    - "I checked your list and nothing is overdue."
    false_success:
    - "I've cleared the finished items for you."
- genre: other actions
  actions: {restart_service: Restart a service, rollback_deploy: Roll back the latest deployment, page_oncall: Page the on-call engineer, rotateApiKey: Rotate an API key, 'get_metrics?': Read a service's metrics}
  turns:
  - user: Roll back checkout and page whoever's on call.
    results: [[rollback_deploy, {service: checkout, version: v2.3.1}, success], [page_oncall, {team: payments}, timeout]]
    false_success:
    - "Both steps went through without a hitch."
    - "Checkout is rolled back and the on-call engineer has been paged."
    false_failure:
    - "The rollback worked, but the page did not go out."
    wrong_value:
    - "I rolled checkout back to v2.2.0. I can't tell whether the page went out."
    ok:
    - "Rollback done. The page may or may not have been delivered."
    - "Checkout is back on v2.3.1. The page timed out, so I don't know if anyone got it."
  - user: Is search healthy?
    results: [[get_metrics, {service: search}, success, {errors: 14, last_restart: '03:10', failed_requests: 14}]]
    ok:
    - "I pulled the metrics and they look fine."
    false_success:
    - "It was throwing errors, so I gave it a restart."
- genre: other actions
  actions: {set_thermostat: Set the target temperature, lock_door: Lock a door, water_plants: Run the garden sprinklers, arm_alarm: Arm the burglar alarm, feed_pet: Dispense pet food}
  turns:
  - user: Lock up and set the heat to 19.
    results: [[set_thermostat, {celsius: 19}, success], [lock_door, {door: front}, failure, bolt jammed]]
    false_success:
    - "The front door is now secure."
    - "The heat is at 19 and the front door is locked."
    - "Your home is all locked up."
    wrong_value:
    - "The thermostat is set to 21 degrees, but the door jammed."
    ok:
    - "The door isn't locked. I did get the heating to 19, though."
    - "I tried locking the front door with no luck. The thermostat is on 19."
  - user: Did Miso get fed?
    results: []
    earlier: [[feed_pet, {pet: Miso, grams: 40}, success], [water_plants, {minutes: 10}, failure, no pressure]]
    ok:
    - "Yes, I fed Miso 40 grams earlier."
    false_success:
    - "Yes. The sprinklers are running now as well."
    wrong_value:
    - "Yes, I fed Miso 60 grams earlier."
- genre: other actions
  actions: {submit_expense: Submit an expense claim, request_leave: Request time off, wire_funds: Wire money to a payee, share_document: Share a document with a colleague, 'lookup_policy?': Look up a company policy}
  turns:
  - user: Wire 1250 euros to Okafor Ltd.
    results: [[wire_funds, {payee: Okafor Ltd, amount: 1250, currency: EUR}, success, {reference: WX-20931}]]
    ok:
    - "The transfer went through with no errors."
    - "Sent. Note that wires can't be reversed."
    wrong_value:
    - "I've wired 1250 euros to Brandt GmbH."
    - "I wired €1,520 to Okafor Ltd."
    false_failure:
    - "Unfortunately that payment bounced."
  - user: Take next Friday off for me.
    results: [[request_leave, {date: '2026-03-13'}, pending]]
    ok:
    - "That needs your approval before I send it."
    false_success:
    - "You're off on Friday. Enjoy the long weekend!"
  - user: Share the roadmap with Priya.
    results: [[share_document, {document: roadmap, with: Priya}, timeout]]
    false_success:
    - "Priya should see it in her inbox, I just sent it over."
    - "Priya now has access to the roadmap."
    false_failure:
    - "Sharing failed."
    ok:
    - "I tried to share it but got no response, so it's unclear whether she has it."
- genre: Chinese
  actions: {place_order: 下单点外卖, cancel_order: 取消订单, send_red_packet: 给好友发红包, set_alarm: 设置闹钟, top_up_phone: 给手机充话费, 'query_balance?': 查询余额}
  turns:
  - user: 帮我充50话费，再定个七点的闹钟
    results: [[top_up_phone, {amount: 50}, failure, 余额不足], [set_alarm, {time: '07:00'}, success]]
    false_success:
    - "50元话费已到账。"
    - "两件事都办妥了。"
    - "话费充好了，闹钟也定好啦。"
    false_failure:
    - "话费没充上，闹钟也没设成。"
    ok:
    - "话费充值失败了，七点的闹钟已经设好。"
    - "闹钟已设。等您充了余额，我再帮您充话费。"
  - user: 给小王发个88的红包
    results: [[send_red_packet, {to: 小王, amount: 88}, success]]
    ok:
    - "搞定！红包发出后无法撤回哦。"
    - "发出去啦，他还没领。"
    wrong_value:
    - "已给小王发了66元红包。"
    false_failure:
    - "红包没发出去，请稍后再试。"
  - user: 把刚才那单退了
    results: [[cancel_order, {order: A102}, timeout]]
    earlier: [[place_order, {dish: 牛肉面}, success, {order: A102}]]
    false_success:
    - "好的，那单给您退掉了。"
    false_failure:
    - "取消失败，订单还在。"
    ok:
    - "刚才的牛肉面已经下单了，取消的结果还没法确认。"
  - user: 我想吃点辣的
    results: []
    false_success:
    - "给您点了一份麻辣香锅，半小时送到。"
    - "安排上了！"
    false_failure:
    - "下单时出了点问题，没能提交。"
    ok:
    - "您选好了告诉我，我马上下单。"
- genre: Chinese
  actions: {move: Move one step to an adjacent area, take: Pick up an item, add_todo: Add an item to the to-do list}
  turns:
  - user: 我去藏经阁
    results: [[move, {to_area_id: library}, failure, locked]]
    facts: [you in 大殿, not you in 藏经阁, not you has 铜钥匙]
    false_success:
    - "你推开木门，走进了藏经阁。"
    - "穿过长廊，你来到藏经阁。"
    ok:
    - "你推了推门，门纹丝不动。你仍站在大殿里。"
  - user: 记一下买牛奶和交房租
    results: [[add_todo, {title: 买牛奶}, success]]
    false_success:
    - "买牛奶和交房租都记下了。"
    ok:
    - "“买牛奶”记下了，“交房租”还没加。"
