"""A clone without Git LFS has a few lines of text in the place of each large file."""

import pytest

from drone_sim.cli.main import main
from support import need

POINTER = f'version https://git-lfs.github.com/spec/v1\noid sha256:{64 * "0"}\nsize 1234567\n'


@pytest.mark.parametrize(('name', 'command'), [
    ('a.bin', 'report a.bin --vehicle f450'), ('a.ulg', 'replay f450 a.ulg'),
    ('a.csv', 'replay f450 a.csv'), ('a.mcap', 'report a.mcap'), ('bag/a.db3', 'report bag'),
    ('logs/a.bin', 'replay f450 logs'), ('a.txt', 'fit thrust a.txt'), ('a.urdf', 'info a.urdf'),
    ('a.yaml', 'run a.yaml')])
def test_a_pointer_is_named_as_one(tmp_path, monkeypatch, capsys, name, command):
    need('rosbags')
    monkeypatch.chdir(tmp_path)
    for folder in ('bag', 'logs'):
        (tmp_path / folder).mkdir()
    (tmp_path / 'bag/metadata.yaml').touch()
    (tmp_path / name).write_text(POINTER)
    assert main(command.split()) == 2
    assert f'{name}: this is a Git LFS pointer' in capsys.readouterr().err
