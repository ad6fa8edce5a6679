"""A pytest plugin that loads the engine before the first case, so that no case's time holds it."""


def pytest_runtestloop(session):
    _ = session.config.pluginmanager.getplugin("releasegate-collection").gate.model.engine
