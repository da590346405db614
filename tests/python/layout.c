// SPDX-License-Identifier: GPL-2.0
/*
 * Compiled against one CPython's headers, and never run: make-layouts reads the offsets from
 * the assembly. Each becomes a member of a row of userland/lib/python/layouts.def.
 */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>

#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>

#define SINCE(minor) (PY_MINOR_VERSION >= (minor))
#if SINCE(11)
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#endif
#if SINCE(14)
#include <internal/pycore_interpframe.h>
#include <internal/pycore_tstate.h>
#endif

#define PUT(member, value) __asm__ volatile("\n.ascii \"->" #member " %c0\"" : : "n"(value))
#define FIELD(member, type, field) PUT(layout.member, offsetof(type, field))

/* Where one bit field is in the first byte of a text's state. */
#define STATE_BITS(field)                                  \
	({                                                 \
		PyASCIIObject text = { .state.field = 1 }; \
		*(unsigned char *)&text.state;             \
	})

void threads(void)
{
	PUT(layout.word_size, sizeof(void *));
	PUT(layout.dialect, PY_MINOR_VERSION);
#if SINCE(13)
	/* These move between patch releases, so each build's own table is asked. */
	PUT(head_in_table, offsetof(_Py_DebugOffsets, runtime_state.interpreters_head));
	PUT(next_in_table, offsetof(_Py_DebugOffsets, interpreter_state.next));
	PUT(threads_in_table, offsetof(_Py_DebugOffsets, interpreter_state.threads_head));
	PUT(gil_in_table, offsetof(_Py_DebugOffsets, interpreter_state.ceval_gil));
#else
#if SINCE(12)
	FIELD(interpreter_gil, PyInterpreterState, ceval.gil);
#else
	PUT(gil, offsetof(_PyRuntimeState, ceval.gil));
#endif
	PUT(head, offsetof(_PyRuntimeState, interpreters.head));
	FIELD(interpreter_next, PyInterpreterState, next);
#if SINCE(11)
	FIELD(interpreter_threads, PyInterpreterState, threads.head);
#else
	FIELD(interpreter_threads, PyInterpreterState, tstate_head);
#endif
#endif
	FIELD(gil_locked, struct _gil_runtime_state, locked);
	FIELD(thread_next, PyThreadState, next);
	FIELD(thread_id, PyThreadState, thread_id);
#if SINCE(13)
	FIELD(top_frame, PyThreadState, current_frame);
#elif SINCE(11)
	FIELD(thread_link, PyThreadState, cframe);
	FIELD(link_previous, _PyCFrame, previous);
	FIELD(top_frame, _PyCFrame, current_frame);
#else
	FIELD(top_frame, PyThreadState, frame);
#endif
#if SINCE(15)
	FIELD(thread_base_frame, _PyThreadStateImpl, base_frame);
#endif
#if SINCE(14)
	FIELD(thread_tasks, _PyThreadStateImpl, asyncio_tasks_head);
#endif
}

void frames(void)
{
#if SINCE(11)
	FIELD(frame_caller, _PyInterpreterFrame, previous);
#else
	FIELD(frame_caller, PyFrameObject, f_back);
	FIELD(frame_code, PyFrameObject, f_code);
	FIELD(frame_position, PyFrameObject, f_lasti);
#endif
#if SINCE(13)
	FIELD(frame_code, _PyInterpreterFrame, f_executable);
	FIELD(frame_position, _PyInterpreterFrame, instr_ptr);
#elif SINCE(11)
	FIELD(frame_code, _PyInterpreterFrame, f_code);
	FIELD(frame_position, _PyInterpreterFrame, prev_instr);
#endif
#if SINCE(14)
	PUT(layout.frame_code_tags, Py_TAG_BITS);
	PUT(layout.shim_kind, FRAME_OWNED_BY_INTERPRETER);
#elif SINCE(12)
	PUT(layout.shim_kind, FRAME_OWNED_BY_CSTACK);
#endif
#if SINCE(12)
	FIELD(frame_kind, _PyInterpreterFrame, owner);
#elif SINCE(11)
	FIELD(frame_kind, _PyInterpreterFrame, is_entry);
#endif
	/* An op_python_grouping. */
	PUT(layout.grouping, SINCE(11) + SINCE(12));
}

void generators(void)
{
#if SINCE(11)
	FIELD(frame_globals, _PyInterpreterFrame, f_globals);
	FIELD(frame_locals, _PyInterpreterFrame, localsplus);
	FIELD(generator_frame, PyGenObject, gi_iframe);
	FIELD(generator_state, PyGenObject, gi_frame_state);
	PUT(layout.first_suspended_state, FRAME_CREATED + 1);
	PUT(layout.last_suspended_state, FRAME_EXECUTING - 1);
#else
	FIELD(frame_globals, PyFrameObject, f_globals);
	FIELD(frame_locals, PyFrameObject, f_localsplus);
	FIELD(generator_frame, PyGenObject, gi_frame);
#endif
#if SINCE(14)
	FIELD(frame_stack, _PyInterpreterFrame, stackpointer);
#elif SINCE(11)
	FIELD(frame_depth, _PyInterpreterFrame, stacktop);
#elif SINCE(10)
	FIELD(frame_stack, PyFrameObject, f_valuestack);
	FIELD(frame_depth, PyFrameObject, f_stackdepth);
#else
	FIELD(frame_stack, PyFrameObject, f_stacktop);
#endif
}

/* The module takes these to be the first fields of their objects. */
_Static_assert(offsetof(PyWeakReference, wr_object) == sizeof(PyObject), "weak references");
_Static_assert(offsetof(setentry, hash) == sizeof(void *), "sets");

void objects(void)
{
	FIELD(object_type, PyObject, ob_type);
	FIELD(type_name, PyTypeObject, tp_name);
	FIELD(type_size, PyTypeObject, tp_basicsize);
	FIELD(type_dict_offset, PyTypeObject, tp_dictoffset);
	FIELD(type_keys, PyHeapTypeObject, ht_cached_keys);
	FIELD(dict_keys, PyDictObject, ma_keys);
	FIELD(dict_values, PyDictObject, ma_values);
#if SINCE(11)
	/* As in the inline functions of pycore_object.h. */
	PUT(layout.object_dict, 3 * sizeof(void *));
	PUT(layout.object_values, SINCE(12) ? 0 : 4 * sizeof(void *));
	FIELD(values_items, PyDictValues, values);
	FIELD(keys_count, PyDictKeysObject, dk_nentries);
	FIELD(keys_indices, PyDictKeysObject, dk_indices);
	FIELD(keys_index_size, PyDictKeysObject, dk_log2_index_bytes);
	FIELD(keys_kind, PyDictKeysObject, dk_kind);
#else
	/* Objects/dict-common.h is not installed. Five words come before the indices. */
	PUT(layout.keys_count, 4 * sizeof(void *));
	PUT(layout.keys_indices, 5 * sizeof(void *));
#endif
	FIELD(set_mask, PySetObject, mask);
	FIELD(set_table, PySetObject, table);
}

void code(void)
{
	FIELD(code_flags, PyCodeObject, co_flags);
	FIELD(code_first_line, PyCodeObject, co_firstlineno);
	FIELD(code_file, PyCodeObject, co_filename);
#if SINCE(11)
	FIELD(code_length, PyVarObject, ob_size);
	FIELD(code_instructions, PyCodeObject, co_code_adaptive);
	FIELD(code_name, PyCodeObject, co_qualname);
#else
	FIELD(code_name, PyCodeObject, co_name);
#endif
#if SINCE(10)
	FIELD(code_lines, PyCodeObject, co_linetable);
#else
	FIELD(code_lines, PyCodeObject, co_lnotab);
#endif
}

void texts(void)
{
	FIELD(text_length, PyASCIIObject, length);
	FIELD(text_hash, PyASCIIObject, hash);
	FIELD(text_state, PyASCIIObject, state);
	PUT(layout.text_width_shift, __builtin_ctz(STATE_BITS(kind)));
	PUT(layout.text_short_flag, STATE_BITS(ascii));
	PUT(layout.text_short_data, sizeof(PyASCIIObject));
	PUT(layout.text_data, sizeof(PyCompactUnicodeObject));
	FIELD(bytes_length, PyVarObject, ob_size);
	FIELD(bytes_data, PyBytesObject, ob_sval);
}
