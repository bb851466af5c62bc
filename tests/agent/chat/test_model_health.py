from tests.support.models import Reply, search_then_cite


def test_a_failure_reaches_the_owner_until_a_model_answers(site):
    def told():
        warnings = site.client.get("/admin/warnings", headers=site.headers(admin=True))
        return warnings.text + site.client.get("/metrics").text

    site.model.script = lambda _: Reply(status=404)
    assert "base_url" not in str(site.ask())
    assert "scripted was not found" in told() and "docshell_models_failing 1.0" in told()
    site.model.script = search_then_cite
    site.ask()
    assert "was not found" not in told() and "docshell_models_failing 0.0" in told()
    assert "docshell_model_failures 1.0" in told()
