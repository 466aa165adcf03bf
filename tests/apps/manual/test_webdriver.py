from tests.apps.manual.pages import covers


@covers("docs/webdriver.md#tests-in-any-language-webdriver")
def test_appiums_client_works_the_calculator(reader, blocks):
    command, test = blocks
    with reader.started(command.text) as server:
        assert "127.0.0.1:4723" in server.stdout.readline()
        assert reader.python(test) == test.promised
