class Command:
    requires_project = False
