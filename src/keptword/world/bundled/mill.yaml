name: The Old Mill
description: The wheel stopped long ago. Find your way out to the river.
actors:
  hero: {name: Wren, position: hall, hp: 10}
areas:
  hall:
    name: Hall
    aliases: [大厅]
    description: Flour dust hangs in the light.
    exits: [side_room, {to: vault, requires: brass_key}]
  side_room: {name: Side Room, aliases: [pantry, 侧室], items: [brass_key]}
  vault: {name: Vault, aliases: [金库], exits: [{to: river, one_way: true}]}
  river: {name: Riverbank, aliases: [河岸, 河边]}
items:
  brass_key: {name: Brass key, aliases: [黄铜钥匙, 钥匙]}
goal: {reach: river}
