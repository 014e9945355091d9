name: Gannet Rock
description: >-
  The light is out, the keeper is missing, and the night ferry is an hour from the reef.
  Climb the tower, and light the lamp.
actors:
  hero: {name: Tamsin, position: jetty, hp: 10}
  keeper: {name: Keeper Orrin, aliases: [keeper, 守塔人], position: sea_cave}
  cat: {name: Bosun the cat, aliases: [Bosun, 猫], position: kitchen}
  gull: {name: an enormous gull, aliases: [海鸥], position: gallery}
areas:
  jetty:
    name: Jetty
    aliases: [pier, 码头]
    description: Your dinghy knocks against the piles. High above, the tower is dark.
    at: [1, 5]
    exits: [boathouse, cliff_path]
  boathouse:
    name: Boathouse
    aliases: [船屋]
    description: The keeper's boat is on its cradle, so he has not left the island.
    at: [0, 5]
    items: [crowbar]
  cliff_path:
    name: Cliff Path
    aliases: [崖边小路, 小路]
    description: Ninety wet steps. Somewhere under your feet, a man is singing badly.
    at: [1, 4]
    exits: [courtyard]
  courtyard:
    name: Courtyard
    aliases: [yard, 院子]
    description: An iron door shuts the tower. The rain has swollen the kitchen door into its frame.
    at: [1, 3]
    exits: [chapel, {to: kitchen, requires: crowbar}, {to: spiral_stair, requires: iron_key}]
  kitchen:
    name: Kitchen
    aliases: [厨房]
    description: 'Supper is still warm. A note says: "Gone below for brandy. Never face the gull empty-handed."'
    at: [0, 3]
    items: [lantern, kipper]
  chapel:
    name: Chapel
    aliases: [礼拜堂]
    description: Slipper prints cross the dust to a stair that is too dark to try without a light.
    at: [2, 3]
    exits: [{to: crypt, requires: lantern}]
  crypt:
    name: Crypt
    aliases: [地窖]
    description: No bones, only barrels. A smugglers' chute drops away, with one slipper at its lip.
    at: [2, 4]
    items: [slipper]
    exits: [{to: sea_cave, one_way: true}]
  sea_cave:
    name: Sea Cave
    aliases: [海蚀洞, 山洞]
    description: The keeper nurses his ankle and a bottle. "Never mind me," he says. "The lamp!"
    at: [2, 5]
    items: [iron_key, brandy]
    exits: [{to: jetty, one_way: true}]
  spiral_stair:
    name: Spiral Stair
    aliases: [stairs, tower, 旋梯]
    description: Through a slit in the wall you see the ferry's lights, much nearer now.
    at: [1, 2]
    exits: [watch_room]
  watch_room:
    name: Watch Room
    aliases: [值班室]
    description: 'The log ends: "That bird has had my matches again. It will trade for fish."'
    at: [1, 1]
    exits: [{to: gallery, requires: kipper}, {to: lamp_room, requires: matches}]
  gallery:
    name: Gallery
    aliases: [balcony, 回廊]
    description: The gull has eyes only for your supper. Its nest is lined with stolen things.
    at: [2, 1]
    items: [matches, spectacles]
  lamp_room:
    name: Lamp Room
    aliases: [灯室]
    description: The wick catches, the great lens blazes, and out in the dark the ferry turns.
    at: [1, 0]
items:
  crowbar: {name: Crowbar, aliases: [撬棍]}
  lantern: {name: Lantern, aliases: [提灯]}
  kipper: {name: Kipper, aliases: [fish, 熏鱼]}
  slipper: {name: Slipper, aliases: [拖鞋]}
  brandy: {name: Brandy, aliases: [bottle, 白兰地]}
  iron_key: {name: Iron key, aliases: [铁钥匙, 钥匙]}
  matches: {name: Matchbox, aliases: [matches, 火柴]}
  spectacles: {name: Spectacles, aliases: [glasses, 眼镜]}
goal: {reach: lamp_room}
