"""Insights, the to-dos that are compiled from them, and what a person avoids. Start at `assistant.todos`."""

from keptword.memory.events import Event
from keptword.memory.insights import Insight
from keptword.memory.patterns import AvoidanceInsight
from keptword.memory.profile import Profile
from keptword.todos.agenda import Today
from keptword.todos.analysis.analyzer import FeedbackAnalyzer
from keptword.todos.analysis.outcomes import Stats
from keptword.todos.compiler.aggregator import ContextAggregator
from keptword.todos.compiler.contract import ActionCompileInput, ActionCompileOutput, ActionCompileResult
from keptword.todos.compiler.service import ActionCompilerService
from keptword.todos.library import Todos
from keptword.todos.playbook import Playbook
from keptword.todos.records import ActionBase, ActionFeedback, ActionItem, ActionProject, ActionSourceRef
from keptword.todos.trace import Trace

__all__ = [
    "ActionBase",
    "ActionCompileInput",
    "ActionCompileOutput",
    "ActionCompileResult",
    "ActionCompilerService",
    "ActionFeedback",
    "ActionItem",
    "ActionProject",
    "ActionSourceRef",
    "AvoidanceInsight",
    "ContextAggregator",
    "Event",
    "FeedbackAnalyzer",
    "Insight",
    "Playbook",
    "Profile",
    "Stats",
    "Today",
    "Todos",
    "Trace",
]
