// SPDX-License-Identifier: GPL-2.0
/*
 * oprofile._count: counts calls and lines, and reads no clock. Everything runs under the GIL.
 * Before 3.12 it installs its own hooks; from 3.12, counts.py hands its callbacks to sys.monitoring.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <frameobject.h>
#include <stdbool.h>
#include <structmember.h>

#include "tallies.h"

#define HAS_MONITORING (PY_VERSION_HEX >= 0x030c0000)

static struct tallies functions, arcs, chosen, lines;
/* The arcs of the calls that are under way. */
static struct tally **stack;
static size_t depth, max_depth;
static PyThreadState *counted_thread;
static bool counts_lines, ran_out_of_memory;

static inline void begin(struct tally *tally)
{
	tally->count++;
	tally->primitive += !tally->under_way++;
}

/* A built-in must not be kept alive, as that would keep the object that it is bound to. */
static PyObject *describe(PyObject *called, PyObject *bound_to)
{
	PyCFunctionObject *function = (PyCFunctionObject *)called;

	if (PyCode_Check(called))
		return Py_BuildValue("O", called);
	if (!PyCFunction_Check(called))
		return Py_BuildValue("OsO", Py_TYPE(bound_to),
				     ((PyMethodDescrObject *)called)->d_method->ml_name, Py_None);
	return Py_BuildValue("OsO",
			     function->m_self ? (PyObject *)Py_TYPE(function->m_self) : Py_None,
			     function->m_ml->ml_name, function->m_module ?: Py_None);
}

static struct tally *add_arc(struct tally *caller, void *key, PyObject *called, PyObject *bound_to)
{
	struct tally *function = tally_find(&functions, key, 0), *arc;

	if (!function) {
		PyObject *description = describe(called, bound_to);

		function = description ? tally_add(&functions, key, 0, description) : NULL;
		Py_XDECREF(description);
	}
	arc = function ? tally_add(&arcs, key, (uintptr_t)caller, function->object) : NULL;
	if (arc)
		arc->function = function;
	return arc;
}

static bool grow_stack(void)
{
	struct tally **larger = realloc(stack, (2 * max_depth + 256) * sizeof(*stack));

	if (larger) {
		stack = larger;
		max_depth = 2 * max_depth + 256;
	}
	return larger;
}

/* The program goes on undisturbed, and take() reports the failure. */
static void give_up(void)
{
	PyErr_Clear();
	ran_out_of_memory = true;
}

static inline void push(struct tally *arc)
{
	stack[depth++] = arc;
	begin(arc);
	begin(arc->function);
}

static __attribute__((noinline)) void enter_slowly(struct tally *caller, void *key,
						   PyObject *called, PyObject *bound_to)
{
	struct tally *arc =
		tally_find(&arcs, key, (uintptr_t)caller) ?: add_arc(caller, key, called, bound_to);

	if (arc && (depth < max_depth || grow_stack()))
		push(arc);
	else
		give_up();
}

static inline __attribute__((always_inline)) void enter(void *key, PyObject *called,
							PyObject *bound_to)
{
	struct tally *caller = depth ? stack[depth - 1]->function : NULL;
	struct tally *arc = tally_find(&arcs, key, (uintptr_t)caller);

	if (arc && depth < max_depth)
		push(arc);
	else
		enter_slowly(caller, key, called, bound_to);
}

/* Calls that began before the counting return too. */
static inline void leave(void)
{
	if (!depth)
		return;
	depth--;
	stack[depth]->under_way--;
	stack[depth]->function->under_way--;
}

static __attribute__((noinline)) void hit_first(PyObject *code, long line)
{
	struct tally *tally;

	if (!tally_find(&chosen, code, 0))
		return;
	tally = tally_add(&lines, code, line, code);
	if (tally)
		tally->count++;
	else
		give_up();
}

static inline void hit(PyObject *code, long line)
{
	struct tally *tally = tally_find(&lines, code, line);

	if (tally)
		tally->count++;
	else
		hit_first(code, line);
}

#if HAS_MONITORING

static PyObject *disable_event, *missing_argument;

/* The interpreter calls these directly, where a built-in function would cost as much again. */
struct callback {
	PyObject head;
	vectorcallfunc call;
};

static PyTypeObject callback_type = {
	.ob_base = { PyObject_HEAD_INIT(NULL) 0 },
	.tp_name = "oprofile._count.callback",
	.tp_basicsize = sizeof(struct callback),
	.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
	.tp_vectorcall_offset = offsetof(struct callback, call),
	.tp_call = PyVectorcall_Call,
};

#define CALLBACK(name)                                                                         \
	static PyObject *name(PyObject *Py_UNUSED(self), PyObject *const *event, size_t flags, \
			      PyObject *Py_UNUSED(keywords))

CALLBACK(on_enter)
{
	if (PyVectorcall_NARGS(flags) && PyCode_Check(event[0]) &&
	    PyThreadState_Get() == counted_thread)
		enter(event[0], event[0], NULL);
	Py_RETURN_NONE;
}

CALLBACK(on_leave)
{
	if (PyVectorcall_NARGS(flags) && event[0] && PyThreadState_Get() == counted_thread)
		leave();
	Py_RETURN_NONE;
}

/* The event is the code, an offset, what is called, and its first argument. */
static inline PyMethodDef *built_in_of(PyObject *const *event, Py_ssize_t size)
{
	if (size != 4 || PyFunction_Check(event[2]))
		return NULL;
	if (Py_IS_TYPE(event[2], &PyMethodDescr_Type))
		return event[3] == missing_argument ? NULL :
						      ((PyMethodDescrObject *)event[2])->d_method;
	return PyCFunction_Check(event[2]) ? ((PyCFunctionObject *)event[2])->m_ml : NULL;
}

CALLBACK(on_call)
{
	PyMethodDef *method = built_in_of(event, PyVectorcall_NARGS(flags));

	if (method && PyThreadState_Get() == counted_thread)
		enter(method, event[2], event[3]);
	Py_RETURN_NONE;
}

CALLBACK(on_result)
{
	if (built_in_of(event, PyVectorcall_NARGS(flags)) && PyThreadState_Get() == counted_thread)
		leave();
	Py_RETURN_NONE;
}

CALLBACK(on_line)
{
	if (PyVectorcall_NARGS(flags) == 2 && counts_lines && PyLong_Check(event[1]) &&
	    PyUnstable_Long_IsCompact((PyLongObject *)event[1]))
		hit(event[0], PyUnstable_Long_CompactValue((PyLongObject *)event[1]));
	Py_RETURN_NONE;
}

/* A loop within one line hits it again on each round, but raises no event for a line. */
CALLBACK(on_jump)
{
	PyCodeObject *code;
	long from, to;
	int line;

	if (PyVectorcall_NARGS(flags) != 3 || !PyCode_Check(event[0]) || !PyLong_Check(event[1]) ||
	    !PyLong_Check(event[2]))
		Py_RETURN_NONE;
	code = (PyCodeObject *)event[0];
	from = PyLong_AsLong(event[1]);
	to = PyLong_AsLong(event[2]);
	line = PyCode_Addr2Line(code, to);
	if (to > from || line != PyCode_Addr2Line(code, from))
		return Py_NewRef(disable_event);
	if (counts_lines)
		hit(event[0], line);
	Py_RETURN_NONE;
}

static void set_hooks(void)
{
}

static bool add_callback(PyObject *module, const char *name, vectorcallfunc call)
{
	struct callback *callback = PyObject_New(struct callback, &callback_type);
	bool added;

	if (!callback)
		return false;
	callback->call = call;
	added = !PyModule_AddObjectRef(module, name, &callback->head);
	Py_DECREF(callback);
	return added;
}

#define ADD_CALLBACK(module, name) add_callback(module, #name, name)

static bool prepare(PyObject *module)
{
	PyObject *monitoring = PySys_GetObject("monitoring");

	disable_event = monitoring ? PyObject_GetAttrString(monitoring, "DISABLE") : NULL;
	missing_argument = disable_event ? PyObject_GetAttrString(monitoring, "MISSING") : NULL;
	return missing_argument && !PyType_Ready(&callback_type) &&
	       ADD_CALLBACK(module, on_enter) && ADD_CALLBACK(module, on_leave) &&
	       ADD_CALLBACK(module, on_call) && ADD_CALLBACK(module, on_result) &&
	       ADD_CALLBACK(module, on_line) && ADD_CALLBACK(module, on_jump);
}

#else

/* Of a frame's f_trace_lines. Setting that by name would cost 250 instructions a call. */
static Py_ssize_t trace_lines_offset;

/* The frame keeps it alive. */
static inline PyObject *code_of(PyFrameObject *frame)
{
	PyObject *code = (PyObject *)PyFrame_GetCode(frame);

	Py_DECREF(code);
	return code;
}

static int profile_hook(PyObject *Py_UNUSED(self), PyFrameObject *frame, int what, PyObject *called)
{
	if (what == PyTrace_CALL) {
		called = code_of(frame);
		enter(called, called, NULL);
	} else if (what == PyTrace_RETURN) {
		leave();
	} else if (PyCFunction_Check(called)) {
		if (what == PyTrace_C_CALL)
			enter(((PyCFunctionObject *)called)->m_ml, called, NULL);
		else
			leave();
	}
	return 0;
}

static int trace_hook(PyObject *Py_UNUSED(self), PyFrameObject *frame, int what,
		      PyObject *Py_UNUSED(argument))
{
	if (what == PyTrace_LINE && counts_lines)
		hit(code_of(frame), PyFrame_GetLineNumber(frame));
	else if (what == PyTrace_CALL && !tally_find(&chosen, code_of(frame), 0))
		((char *)frame)[trace_lines_offset] = 0;
	return 0;
}

/* Only for this thread. Another's hook is left alone. */
static void set_hooks(void)
{
	PyThreadState *thread = PyThreadState_Get();

	if (counted_thread || thread->c_profilefunc == profile_hook)
		PyEval_SetProfile(counted_thread ? profile_hook : NULL, NULL);
	if (counts_lines || thread->c_tracefunc == trace_hook)
		PyEval_SetTrace(counts_lines ? trace_hook : NULL, NULL);
}

static bool prepare(PyObject *Py_UNUSED(module))
{
	for (const PyMemberDef *member = PyFrame_Type.tp_members; member && member->name;
	     member++) {
		if (!strcmp(member->name, "f_trace_lines") && member->type == T_BOOL)
			trace_lines_offset = member->offset;
	}
	if (!trace_lines_offset)
		PyErr_SetString(PyExc_ImportError, "this Python's frames have no f_trace_lines");
	return trace_lines_offset;
}

#endif

static PyObject *start_calls(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
	counted_thread = PyThreadState_Get();
	set_hooks();
	Py_RETURN_NONE;
}

static PyObject *start_lines(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
	counts_lines = true;
	set_hooks();
	Py_RETURN_NONE;
}

static PyObject *choose(PyObject *Py_UNUSED(module), PyObject *code)
{
	if (!tally_find(&chosen, code, 0) && !tally_add(&chosen, code, 0, code))
		return PyErr_NoMemory();
	Py_RETURN_NONE;
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
	counted_thread = NULL;
	counts_lines = false;
	set_hooks();
	Py_RETURN_NONE;
}

static PyObject *function_row(const struct tally *function)
{
	return Py_BuildValue("OKK", function->object, function->count, function->primitive);
}

static PyObject *arc_row(const struct tally *arc)
{
	const struct tally *caller = (const struct tally *)arc->detail;

	return Py_BuildValue("OOKK", caller ? caller->object : Py_None, arc->object, arc->count,
			     arc->primitive);
}

static PyObject *line_row(const struct tally *line)
{
	return Py_BuildValue("OlK", line->object, (long)line->detail, line->count);
}

static PyObject *take(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
	PyObject *result =
		ran_out_of_memory ?
			PyErr_NoMemory() :
			Py_BuildValue("NNN", tallies_list(&functions, function_row),
				      tallies_list(&arcs, arc_row), tallies_list(&lines, line_row));

	depth = 0;
	ran_out_of_memory = false;
	tallies_clear(&arcs);
	tallies_clear(&functions);
	tallies_clear(&lines);
	tallies_clear(&chosen);
	return result;
}

#define METHOD(name, flags)                                           \
	{                                                             \
#name, (PyCFunction)(void (*)(void))name, flags, NULL \
	}

static PyMethodDef methods[] = {
	METHOD(start_calls, METH_NOARGS), METHOD(start_lines, METH_NOARGS), METHOD(choose, METH_O),
	METHOD(stop, METH_NOARGS),	  METHOD(take, METH_NOARGS),	    { 0 },
};

static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "oprofile._count", .m_size = -1,
				  .m_methods = methods };

PyMODINIT_FUNC PyInit__count(void);
PyMODINIT_FUNC PyInit__count(void)
{
	char built_for[16];
	PyObject *module;

	snprintf(built_for, sizeof(built_for), "%d.%d.", PY_MAJOR_VERSION, PY_MINOR_VERSION);
	/* The file's name has no version in it, since a cross build cannot ask for the right one. */
	if (strncmp(Py_GetVersion(), built_for, strlen(built_for)))
		return PyErr_Format(PyExc_ImportError, "_count.so was built for Python %s",
				    PY_VERSION);
	module = PyModule_Create(&definition);
	if (module && !prepare(module))
		Py_CLEAR(module);
	return module;
}
