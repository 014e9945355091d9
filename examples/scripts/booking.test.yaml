script: booking.yaml
tests:
  - name: A booked class gets the advice
    answers: [Monday]
    expect:
      says: [Bring a towel]
  - name: A full class does not
    answers: [Thursday]
    actions:
      book_class: {fails: the class is full}
    expect:
      says: [the class is full]
      never_says: [Bring a towel]
      results:
        - {action: book_class, status: failure}
