import pytest

from linlab.errors import LinlabError


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as a file in a fresh folder, and give its path."""

    def save(content, name="t.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def refusal():
    """The one-line message with which a call is refused."""

    def message(function, *arguments, **options):
        with pytest.raises(LinlabError) as caught:
            function(*arguments, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return message
