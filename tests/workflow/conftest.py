import shutil

import pytest

from workspace import Workspace


@pytest.fixture
def fresh(tmp_path):
    return Workspace.create(tmp_path / "my project.v2 é")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("template"))
    workspace.run()
    return workspace


@pytest.fixture
def built(template, tmp_path):
    """A project whose curves study is up to date."""
    return Workspace(shutil.copytree(template.folder, tmp_path / "project"))
