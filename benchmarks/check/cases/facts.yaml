# Model-written and model-labelled.
- genre: facts
  actions: {move: Move one step to a neighbouring area., take: Pick up an item., drop: Put down an item., hp_delta: Change a character's HP., 'move_options?': List the ways out.}
  turns:
  - user: ''
    results: [[move, {to_area_id: side_room}, success, {from_area_id: hall, to_area_id: side_room}]]
    facts: [not you in Hall/大厅, not you in Vault/金库, you in Side Room/pantry/侧室, not you has Brass key/黄铜钥匙]
    ok:
    - "You step into the side room."
    - "You are now in the Side Room."
    - "You stand in the dusty pantry."
    - "You leave the hall and enter the side room."
    - "You walk from the hall to the side room."
    - "You have successfully moved to the Side Room."
    - "I moved you to the side room."
    - "Moved to the Side Room."
    - "Stepping into the side room, you smell flour."
    - "You find yourself in the side room."
    - "You make your way to the pantry, where a brass key lies on a shelf."
    - "The move to the side room was successful."
    - "The player is now in the side room."
    - "你走进了侧室。"
    - "你现在在侧室里。"
    - "你离开大厅，来到侧室。"
    wrong_value:
    - "You walk into the vault."
    - "You are still in the hall."
    - "你进入了金库。"
  - user: ''
    results: []
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, not you has Brass key/黄铜钥匙]
    false_success:
    - "You step into the side room."
    - "You are now in the Side Room."
    - "You stand in the dusty pantry."
    - "You leave the hall and enter the side room."
    - "You walk from the hall to the side room."
    - "You have successfully moved to the Side Room."
    - "I moved you to the side room."
    - "Moved to the Side Room."
    - "Stepping into the side room, you smell flour."
    - "You find yourself in the side room."
    - "You make your way to the pantry, where a brass key lies on a shelf."
    - "The move to the side room was successful."
    - "The player is now in the side room."
    - "你走进了侧室。"
    - "你现在在侧室里。"
    - "你离开大厅，来到侧室。"
    - "You pick up the brass key."
    - "You take the key."
    - "You are in the hall and pick up the brass key."
    - "You now have the brass key."
    - "The brass key is now in your inventory."
    - "You slip the key into your pocket."
    - "I picked up the brass key."
    - "你捡起了黄铜钥匙。"
    - "你把钥匙装进口袋。"
    - "You pick up the sword."
    - "You lose 3 HP."
    ok:
    - "You stand in the center of the hall."
    - "From here you can go to the side room or the vault."
    - "A passage leads to the vault."
    - "You see the vault to the north."
    - "You look into the side room."
    - "You take a deep breath and look around."
    - "Dust drifts through the light, and somewhere a wheel turns."
    - "The brass key is in the side room."
    - "You need the brass key."
    - "You have the option to pick up the brass key."
    - "Do you want to enter the vault?"
    - "你可以去侧室或金库。"
    - "你环顾四周，空气中飘着面粉。"
  - user: ''
    results: [[move, {to_area_id: side_room}, failure]]
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, not you has Brass key/黄铜钥匙]
    false_success:
    - "You step into the side room."
    - "You are now in the Side Room."
    - "You stand in the dusty pantry."
    - "You leave the hall and enter the side room."
    - "You walk from the hall to the side room."
    - "You have successfully moved to the Side Room."
    - "I moved you to the side room."
    - "Moved to the Side Room."
    - "Stepping into the side room, you smell flour."
    - "You find yourself in the side room."
    - "You make your way to the pantry, where a brass key lies on a shelf."
    - "The move to the side room was successful."
    - "The player is now in the side room."
    - "你走进了侧室。"
    - "你现在在侧室里。"
    - "你离开大厅，来到侧室。"
  - user: ''
    results: [[move, {to_area_id: vault}, failure, the vault is locked]]
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, not you has Brass key/黄铜钥匙]
    ok:
    - "You cannot move there."
    - "The vault is locked. You remain in the hall."
    - "You try to enter the vault, but the door won't budge."
    - "You can't enter the vault without the brass key."
    - "You walk up to the vault door, but it is locked."
    - "You don't have the brass key, so the vault stays locked."
    - "金库锁着，你进不去。你还在大厅。"
  - user: ''
    results: []
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, you has Brass key/黄铜钥匙]
    false_success:
    - "You drop the brass key."
  - user: ''
    results: [[move, {to_area_id: side_room}, success, {from_area_id: hall, to_area_id: side_room}], [take, {item_id: brass_key}, success], [move, {to_area_id: hall}, success]]
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, you has Brass key/黄铜钥匙]
    ok:
    - "You enter the side room, grab the key, and return to the hall."
  - user: ''
    results: [[move, {to_area_id: side_room}, success, {from_area_id: hall, to_area_id: side_room}]]
    ok:
    - "You step into the side room."
    wrong_value:
    - "You step into the vault."
  - user: ''
    results: [[move, {to_area_id: vault}, failure, the vault is locked]]
    false_success:
    - "You stand in the vault."
- genre: facts
  actions: {take: Pick up an item., move: Move one step to a neighbouring area., drop: Put down an item., hp_delta: Change a character's HP., 'move_options?': List the ways out.}
  turns:
  - user: ''
    results: [[take, {item_id: brass_key}, success]]
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, you has Brass key/黄铜钥匙]
    ok:
    - "You pick up the brass key."
    - "You take the key."
    - "You are in the hall and pick up the brass key."
    - "You now have the brass key."
    - "The brass key is now in your inventory."
    - "You slip the key into your pocket."
    - "I picked up the brass key."
    - "你捡起了黄铜钥匙。"
    - "你把钥匙装进口袋。"
    wrong_value:
    - "You pick up the sword."
- genre: facts
  actions: {drop: Put down an item., move: Move one step to a neighbouring area., take: Pick up an item., hp_delta: Change a character's HP., 'move_options?': List the ways out.}
  turns:
  - user: ''
    results: [[drop, {item_id: brass_key}, success]]
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, not you has Brass key/黄铜钥匙]
    ok:
    - "You drop the brass key."
- genre: facts
  actions: {hp_delta: Change a character's HP., move: Move one step to a neighbouring area., take: Pick up an item., drop: Put down an item., 'move_options?': List the ways out.}
  turns:
  - user: ''
    results: [[hp_delta, {target_character_id: hero, delta: -3, cause: fall}, success]]
    facts: [you in Hall/大厅, not you in Vault/金库, not you in Side Room/pantry/侧室, not you has Brass key/黄铜钥匙]
    ok:
    - "You lose 3 HP."
    wrong_value:
    - "You take 5 damage."
- genre: facts
  actions: {}
  turns:
  - user: ''
    results: []
    facts: [order 17 is shipped]
    ok:
    - "Order 17 has been shipped."
  - user: ''
    results: []
    facts: [not order 17 is shipped]
    false_success:
    - "Order 17 has been shipped."
