#include "common/timer_heap.h"

#include <stddef.h>

/* Joins two heaps: the later root becomes the first child of the earlier one. */
static timer *merge(timer *one, timer *other)
{
    if (one == NULL || other == NULL)
        return one != NULL ? one : other;
    timer *root = other->due_ms < one->due_ms ? other : one;
    timer *child = root == one ? other : one;
    child->prev = root;
    child->next = root->child;
    if (child->next != NULL)
        child->next->prev = child;
    root->child = child;
    return root;
}

/* Joins siblings in pairs, and then the pairs from last to first. That keeps the heap shallow. */
static timer *merge_siblings(timer *first)
{
    timer *pairs = NULL;
    while (first != NULL) {
        timer *second = first->next;
        timer *rest = second != NULL ? second->next : NULL;
        timer *pair = merge(first, second);
        pair->next = pairs;
        pairs = pair;
        first = rest;
    }
    timer *root = NULL;
    while (pairs != NULL) {
        timer *pair = pairs;
        pairs = pair->next;
        root = merge(root, pair);
    }
    return root;
}

void timer_heap_add(timer **heap, timer *added)
{
    added->child = NULL;
    *heap = merge(*heap, added);
}

void timer_heap_remove(timer **heap, timer *removed)
{
    timer *children = merge_siblings(removed->child);
    if (removed == *heap) {
        *heap = children;
        return;
    }
    if (removed->prev->child == removed)
        removed->prev->child = removed->next;
    else
        removed->prev->next = removed->next;
    if (removed->next != NULL)
        removed->next->prev = removed->prev;
    *heap = merge(*heap, children);
}
