import keptword


def test_the_top_level_exports_these_names_and_no_more():
    pinned = """Action ActionFailed ActionResult Assistant Context Example Fact KeptwordError
        OutcomeUnknown Situation Status Thing Toolkit Turn Unreachable YOU
        action check match_names register_call"""
    assert sorted(keptword.__all__) == pinned.split()
    assert all(getattr(keptword, name) for name in keptword.__all__)
