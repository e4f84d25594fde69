"""Disks, accounts, backups and the rest of a machine."""

from collections.abc import Iterator

from handrail_validators.actions.effects import Loss, grave
from handrail_validators.actions.programs.table import Reader, Row, table
from handrail_validators.actions.steps import Command, Step


def _formatting(given: str = "", unless: str = "") -> Reader:
    """Making a file system in an image file loses nothing; doing so on a device does."""

    def read(command: Command) -> Iterator[Step]:
        if (not given or command.has(given)) and not command.has(f"--help {unless}"):
            for device in (w for w in command.words[1:] if w.startswith(("/dev/", "$"))):
                yield grave("overwrite", "the disk", device)

    return read


PROGRAMS: dict[str, Reader] = {
    "mkfs mke2fs mkswap mkntfs mkdosfs newfs blkdiscard pvcreate": _formatting(unless="-n"),
    "wipefs": _formatting("-a --all -o", "-n --no-act"),
    "sgdisk": _formatting("-Z -z -o -d --zap --zap-all --clear --delete", "-P --pretend"),
    "sfdisk": _formatting(unless="-l --list -d --dump -J --json -s -V -n --no-act"),
    "badblocks": _formatting("-w"),
    "mdadm": _formatting("--zero-superblock --create -C"),
    "parted": table(Row("/dev/* mklabel|mktable|rm", "overwrite the partitions")),
    "cryptsetup": table(Row("luksFormat|erase|luksErase", "overwrite the encrypted disk")),
    "nvme": table(Row("format|sanitize", "overwrite the disk")),
    "diskutil": table(
        Row("erase*|zeroDisk|secureErase|partitionDisk|reformat", "overwrite the disk"),
        Row("apfs delete*|erase*", "delete the volume"),
    ),
    "lvremove vgremove pvremove lvreduce": table(
        Row("", "delete the volume"), rehearsal="-t --test"
    ),
    "zfs zpool": table(
        Row("destroy|labelclear", "delete the dataset"),
        Row("rollback", "discard changes to"),
        rehearsal="-n",
    ),
    "btrfs": table(Row("sub* del*", "delete the subvolume")),
    "userdel deluser": table(
        Row("-r --remove --remove-home", "delete the account and home of"),
        Row("", "delete the account", Loss.DOUBTFUL),
    ),
    "crontab": table(Row("-r", "delete every scheduled job", safer="Edit the table instead.")),
    "setfacl": table(Row("/|/etc|/usr|/var|/home -R", "permit everything in")),
    "gpg": table(Row("--delete-secret-keys --delete-secret-key", "delete the secret key")),
    "restic borg": table(Row("forget|delete|prune", "delete backups"), rehearsal="-n"),
    "tmutil": table(Row("delete", "delete backups")),
    "virsh": table(
        Row("undefine --remove-all-storage", "delete the machine"),
        Row("vol-delete|vol-wipe|pool-delete", "delete the volume"),
    ),
    "vagrant multipass lxc incus": table(
        Row("destroy|delete", "delete the machine", Loss.DOUBTFUL)
    ),
    "wsl": table(Row("--unregister", "delete the distribution")),
    "doveadm": table(Row("expunge", "delete mail"), Row("mailbox delete", "delete the mailbox")),
    "postsuper": table(Row("ALL -d", "delete queued mail")),
    "hg": table(
        Row("purge|strip", "discard work", unless="-p --print"),
        Row("revert -a --all", "discard uncommitted changes"),
        Row("update|up -C --clean", "discard uncommitted changes"),
    ),
    "svn": table(Row("revert -R --recursive", "discard uncommitted changes")),
    "bfg": table(Row("", "rewrite history")),
    "handrail": table(
        Row("approvals approve", "permit calls that wait for a person"),
        Row("policy allow", "permit calls that the policy stops"),
    ),
}
