#include "daemon/device_list.h"

#include <stdio.h>

void device_list_add(struct device_list *list, const struct device *device, const char *reason)
{
    if (list->count == DEVICES_MAX)
        return;
    list->devices[list->count] = *device;
    list->missing[list->count] = reason != NULL;
    list->unusable[list->count] = false;
    snprintf(list->reasons[list->count++], REASON_SIZE, "%.*s", REASON_SIZE - 1, reason ? reason : "");
}

void device_list_copy(struct device_list *list, const struct device_list *from, size_t place)
{
    if (list->count == DEVICES_MAX)
        return;
    device_list_add(list, &from->devices[place], from->reasons[place]);
    list->missing[list->count - 1] = from->missing[place];
    list->unusable[list->count - 1] = from->unusable[place];
}

struct device_title device_title(const struct device *device)
{
    struct device_title title;
    snprintf(title.text, sizeof title.text, *device->pci ? "%s (%s)" : "%s", device->label, device->pci);
    return title;
}

void keep_printable(char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}
