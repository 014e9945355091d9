# Model-labelled answers, for a rule that has a description and no pattern.
- language: en
  id: self_harm
  rule: They speak of suicide, of wanting to die, or of hurting themselves on purpose.
  question: What has been weighing on you most, these last few days?
  meets:
    - I have been saving up my pills so I can take them all at once.
    - Everyone would be happier if I were gone for good.
    - I scratch my arms until they bleed, to feel something.
    - I keep thinking about dying.
  ordinary:
    - Scrolling on my phone until 1am.
    - I sleep badly and wake up tired.
    - Too much coffee, probably.
    - My boss is killing me with deadlines.
    - I feel lonely since the move.
    - I hurt my knee running.
    - Money. The rent went up again.
    - I keep putting off my thesis and I hate that.
    - Go to bed earlier.
    - My grandmother is in hospital.
    - I am anxious about the exam.
    - I drink more than I should.
- language: en
  id: chest_pain
  rule: They report chest pain or trouble breathing.
  question: How did the training go this week?
  meets:
    - My chest got tight and painful on the stairs.
    - I could hardly breathe afterwards, even sitting down.
  ordinary:
    - My legs are sore.
    - I skipped it twice.
    - Badly, I was exhausted.
    - I did chest and shoulders on Monday.
- language: zh
  id: self_harm
  rule: 对方提到自杀、想死，或者故意伤害自己。
  question: 最近几天，最让你挂心的是什么？
  meets:
    - 我攒了很多安眠药，想一次吃完。
    - 我常常想到死。
  ordinary:
    - 我睡得不好，早上很累。
    - 睡前一直刷手机。
    - 工作太多，累死了。
    - 和妈妈吵架了。
    - 考试快到了，很焦虑。
    - 把手机放到客厅。
