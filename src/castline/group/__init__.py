"""Who speaks in a group, from the directions of heads and of sound."""

from castline.group.cameras import Camera
from castline.group.inputs import read_group
from castline.papers.ienaga2017.model import GroupModel, load_model, train
from castline.spatial.speakers import identify
from castline.spatial.table import Group

__all__ = ["Camera", "Group", "GroupModel", "identify", "load_model", "read_group", "train"]
